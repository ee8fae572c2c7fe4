package com.example.shops;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.EnableCaching;

@SpringBootApplication
@EnableCaching
public class ShopApplication {

    public static void main(String[] arguments) {
        try (var application = SpringApplication.run(ShopApplication.class, arguments)) {
            System.out.println(application.getBean(Shops.class).find(42));
        }
    }
}
