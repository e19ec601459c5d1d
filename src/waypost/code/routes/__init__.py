"""HTTP routes: each file is read alone, then routers are joined across files, and requests are matched to them."""
