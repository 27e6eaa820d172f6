/* A panic aborts, so nothing is ever unwound, and the tables for it would be a tenth of each program. */
SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT AFTER .text;
