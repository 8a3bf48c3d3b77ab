"""What `muehle bench` measures."""
