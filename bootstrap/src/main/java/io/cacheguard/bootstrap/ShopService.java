package io.cacheguard.bootstrap;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Starts the service. */
@SpringBootApplication(proxyBeanMethods = false)
@SuppressWarnings("PrivateConstructorForUtilityClass") // Spring instantiates it.
public final class ShopService {

    public static void main(String[] args) {
        SpringApplication.run(ShopService.class, args);
    }
}
