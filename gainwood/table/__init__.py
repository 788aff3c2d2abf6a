"""Tables: from the bytes that people send to typed columns."""
