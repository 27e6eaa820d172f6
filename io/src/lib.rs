//! Terminal manners and durable files, shared by the Aromba programs.
