"""The rules as controls: what each looks like on the page, and how it changes the file."""
