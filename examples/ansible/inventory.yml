aromba:
  hosts:
    web1.example.org:
    web2.example.org:
