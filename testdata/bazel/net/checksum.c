int checksum(int value) { return value; }
