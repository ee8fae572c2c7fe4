<configuration>
  <!-- Standard output is the report's. -->
  <appender name="err" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder><pattern>%level %logger{0} %msg%n%ex{3}</pattern></encoder>
  </appender>
  <!-- The guide kills Redis, and 32 nodes in one JVM have as many timers. -->
  <logger name="io.lettuce.core.protocol.ConnectionWatchdog" level="ERROR"/>
  <logger name="io.netty.util.HashedWheelTimer" level="OFF"/>
  <root level="WARN"><appender-ref ref="err"/></root>
</configuration>
