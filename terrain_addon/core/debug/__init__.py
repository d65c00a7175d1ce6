"""What the aids to debugging show: colours, figures, outlines, labels and viewpoints."""
