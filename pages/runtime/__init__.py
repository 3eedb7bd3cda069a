"""Worker processes, background checks, uploads on disk, and clean-up."""
