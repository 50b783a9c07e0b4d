"""Terms in the field's notation, as a layout that the terminal and LaTeX each render."""
