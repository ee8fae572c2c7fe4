server:
  address: 127.0.0.1
  port: 8080
  # Room for the longest list of ids.
  max-http-request-header-size: 32KB

spring:
  application.name: cacheguard
  main.banner-mode: "off"
  autoconfigure.exclude:
    # There are no users, so no password is generated and logged.
    - org.springframework.boot.security.autoconfigure.UserDetailsServiceAutoConfiguration
    # Errors outside Spring MVC go to ContainerProblems.
    - org.springframework.boot.webmvc.autoconfigure.error.ErrorMvcAutoConfiguration
  datasource:
    # The pool closes the database, after the last request has finished.
    url: jdbc:h2:file:./data/cacheguard;DB_CLOSE_ON_EXIT=FALSE
    hikari:
      connection-timeout: 5000
      validation-timeout: 2000
  flyway.locations: classpath:db/schema,classpath:db/outbox/{vendor},classpath:db/samples/{vendor}
  jpa:
    open-in-view: false
    hibernate.ddl-auto: validate
    # After its commit a write waits for the other nodes, for over a second when Redis freezes, and needs no connection.
    properties.hibernate.connection.handling_mode: DELAYED_ACQUISITION_AND_RELEASE_AFTER_TRANSACTION
  data.redis.repositories.enabled: false
  # The API takes JSON only, and these two would read bodies past its size limit.
  mvc.formcontent.filter.enabled: false
  servlet.multipart.enabled: false

management:
  endpoints.web.exposure.include: health,prometheus,cacheguard
  # Says which backend is away, without showing the details of the other indicators.
  endpoint.health.group.backends:
    include: cacheGuard
    show-details: always
  # Reads and writes go on without Redis, so its loss must not take the node out of service.
  health.redis.enabled: false
  observations.enable.spring.security: false

springdoc:
  api-docs.enabled: true
  swagger-ui:
    enabled: true
    disable-swagger-default-url: true
