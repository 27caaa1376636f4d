deni: []
