int next_socket() { return 3; }
