spring:
  application.name: shops

# snippet: settings
cacheguard:
  caches:
    shops:
      ttl: 10m
# end snippet
