"""What runs inside a connected client. A hook is a new process each time, so imports here wait until needed."""
