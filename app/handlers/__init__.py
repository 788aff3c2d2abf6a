"""What each request does once its body has arrived: decode it, call the library, and encode the result."""
