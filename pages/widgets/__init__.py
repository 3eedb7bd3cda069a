"""What the pages draw: the parts that all of them use, and a folder for each page."""
