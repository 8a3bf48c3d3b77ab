"""What every part needs: errors, checks of arguments, text, formatting, output, the machine and threads."""
