scopes: {}
