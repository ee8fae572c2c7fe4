package com.example.shop;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Mono;

/** Caches nothing. It prints how many rows a failed transaction left, and its beans in the order of their definition. */
@EnableAutoConfiguration
@Import(R2dbcApplication.Orders.class)
public class R2dbcApplication {

    static class Orders {
        private final DatabaseClient database;

        Orders(DatabaseClient database) {
            this.database = database;
        }

        @Transactional
        public Mono<Void> insertAndFail() {
            return database.sql("insert into orders values (1)").then().then(Mono.error(new ArithmeticException()));
        }
    }

    public static void main(String[] arguments) throws IOException {
        try (var context = SpringApplication.run(R2dbcApplication.class, arguments)) {
            DatabaseClient database = context.getBean(DatabaseClient.class);
            database.sql("create table orders (id int)").then().block();
            context.getBean(Orders.class)
                    .insertAndFail()
                    .onErrorComplete(ArithmeticException.class)
                    .block();
            System.out.printf(
                    "Answered starter: %b, rows: %d, beans: %s;%n",
                    ClassUtils.isPresent("io.cacheguard.spring.CacheGuardAutoConfiguration", null),
                    database.sql("select id from orders").fetch().all().count().block(),
                    List.of(context.getBeanDefinitionNames()));
            System.in.transferTo(OutputStream.nullOutputStream());
        }
    }
}
