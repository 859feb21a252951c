print('https://api.acme.org/v1')
