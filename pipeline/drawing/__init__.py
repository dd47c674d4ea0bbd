"""What figures share: style, panels, and choosing what to show."""
