"""The user's tables: reading them as people save them, and making data sets of them."""
