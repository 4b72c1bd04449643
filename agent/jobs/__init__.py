"""Long work that is handed to other programs, here or over SSH, and their terminals."""
