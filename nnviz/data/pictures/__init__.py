"""Users' pictures, one by one or in folders, and distortions of them."""
