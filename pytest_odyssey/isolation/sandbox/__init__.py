"""Running a program where it cannot reach the machine: in bubblewrap, or in a container."""
