"""The endpoints, one module for each subject. `app.ROUTE_MODULES` lists them."""
