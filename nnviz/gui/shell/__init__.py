"""What surrounds the panels: menus, the toolbar, the palette, and where each stands."""
