<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d %level [%thread] %logger %msg%n%ex{1}</pattern>
    </encoder>
  </appender>
  <!-- A test reads the table of caches. -->
  <logger name="io.cacheguard.spring.CacheTable" level="INFO"/>
  <root level="WARN">
    <appender-ref ref="out"/>
  </root>
</configuration>
