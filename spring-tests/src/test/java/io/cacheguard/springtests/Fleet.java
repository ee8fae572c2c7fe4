package io.cacheguard.springtests;

import io.cacheguard.testkit.server.FaultProxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The two nodes of one set-up, with a database and a Redis database number of their own. */
final class Fleet implements AutoCloseable {

    /** Each fleet takes two numbers, so that a scenario can give a tenant the one after {@code spring.data.redis.database}. */
    private static final AtomicInteger REDIS_DATABASES = new AtomicInteger();

    private final Application application;
    private final Setup setup;
    private final int number = REDIS_DATABASES.addAndGet(2);
    private final String url = "jdbc:h2:mem:fleet" + number;
    private final DataSource dataSource = new DriverManagerDataSource(url + ";DB_CLOSE_DELAY=-1", "sa", "");
    private final JdbcClient database = JdbcClient.create(dataSource);
    private final FaultProxy link;
    private final Node first;
    private final Node second;

    Fleet(Application application, Setup setup) {
        this.application = application;
        this.setup = setup;
        this.link = application.proxied ? FaultProxy.to(Applications.REDIS.port()) : null;
        Row.createTable(database);
        this.first = start(setup.firstHasStarter, Map.of(), List.of());
        this.second = start(setup.secondHasStarter, application.secondNodeProperties, List.of());
    }

    Setup setup() {
        return setup;
    }

    Node first() {
        return first;
    }

    Node second() {
        return second;
    }

    JdbcClient database() {
        return database;
    }

    FaultProxy link() {
        return link;
    }

    /** Starts one more node like the first, with these objects as beans as well. The caller closes it. */
    Node startAnother(Object... beans) {
        return start(setup.firstHasStarter, Map.of(), List.of(beans));
    }

    @Override
    public void close() {
        if (link != null) {
            link.resume();
        }
        first.close();
        second.close();
        if (link != null) {
            link.close();
        }
    }

    private Node start(boolean starter, Map<String, Object> ownProperties, List<Object> ownBeans) {
        Map<String, Object> properties = new HashMap<>(application.properties);
        properties.putAll(Applications.REDIS.properties());
        if (link != null) {
            properties.put("spring.data.redis.port", link.port());
        }
        properties.put("spring.data.redis.database", number);
        properties.put("spring.datasource.url", url);
        properties.putAll(ownProperties);
        List<Object> beans = new ArrayList<>(ownBeans);
        beans.add(dataSource);
        return Node.start(application, starter, properties, beans);
    }
}
