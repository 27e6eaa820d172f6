//! Downloads with size caps, deadlines and retries.
