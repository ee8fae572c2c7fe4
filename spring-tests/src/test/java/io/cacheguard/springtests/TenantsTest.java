package io.cacheguard.springtests;

import static io.cacheguard.springtests.Expected.always;

import io.lettuce.core.resource.ClientResources;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.CustomScopeConfigurer;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.serializer.StringRedisSerializer;

/** The places where applications keep the tenant, apart from the key. */
class TenantsTest {

    @AutoClose
    private static final Comparison SERIALIZER =
            Application.of(InKeySerializer.class).compared();

    @AutoClose
    private static final Comparison MANAGERS = Application.of(InManagers.class).compared();

    @AutoClose
    private static final Comparison ROUTING =
            Application.of(InConnections.class).withImmediateWrites().compared();

    @Configuration(proxyBeanMethods = false)
    static class InKeySerializer {
        @Bean
        RedisCacheConfiguration tenantInKeySerializer() {
            return RedisCacheConfiguration.defaultCacheConfig()
                    .serializeKeysWith(SerializationPair.fromSerializer(new StringRedisSerializer() {
                        @Override
                        public byte[] serialize(String key) {
                            return super.serialize(Tenant.current() + "/" + key);
                        }
                    }));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @Import({TenantAspect.class, ByManagerName.class})
    static class InManagers {
        @Bean
        @Primary
        RedisCacheManager prefixing(Writers writers, RedisConnectionFactory connections) {
            return new RedisCacheManager(
                    writers.on(connections),
                    RedisCacheConfiguration.defaultCacheConfig()
                            .computePrefixWith(name -> Tenant.current() + ":" + name + "::"));
        }

        @Bean
        RedisCacheManager appending(Writers writers, RedisConnectionFactory connections) {
            return new AppendingManager(writers.on(connections));
        }

        @Bean
        RedisCacheManager advised(Writers writers, RedisConnectionFactory connections) {
            return new RedisCacheManager(writers.on(connections), RedisCacheConfiguration.defaultCacheConfig());
        }

        @Bean
        @Scope(scopeName = "tenant", proxyMode = ScopedProxyMode.TARGET_CLASS)
        RedisCacheManager scoped(Writers writers, RedisConnectionFactory connections) {
            return new RedisCacheManager(
                    writers.on(connections),
                    RedisCacheConfiguration.defaultCacheConfig().prefixCacheNameWith(Tenant.current() + "."));
        }

        @Bean
        static CustomScopeConfigurer tenantScope() {
            CustomScopeConfigurer scopes = new CustomScopeConfigurer();
            scopes.addScope("tenant", new TenantScope());
            return scopes;
        }
    }

    /** Gives each tenant a cache of its own for each name. */
    static class AppendingManager extends RedisCacheManager {

        AppendingManager(RedisCacheWriter writer) {
            super(writer, RedisCacheConfiguration.defaultCacheConfig());
        }

        @Override
        public Cache getCache(String name) {
            return super.getCache(name + "-" + Tenant.current());
        }
    }

    @Aspect
    static class TenantAspect {
        @Around("bean(advised) && execution(* getCache(String)) && args(name)")
        public Object appendTenant(ProceedingJoinPoint call, String name) throws Throwable {
            return call.proceed(new Object[] {name + "@" + Tenant.current()});
        }
    }

    static class TenantScope implements org.springframework.beans.factory.config.Scope {
        private final Map<String, Object> beans = new HashMap<>();

        @Override
        public synchronized Object get(String name, ObjectFactory<?> factory) {
            return beans.computeIfAbsent(Tenant.current() + "/" + name, _ -> factory.getObject());
        }

        @Override
        public synchronized Object remove(String name) {
            return beans.remove(Tenant.current() + "/" + name);
        }

        @Override
        public void registerDestructionCallback(String name, Runnable callback) {}
    }

    /** Sends the tenant {@code bolt} to the next Redis database. */
    @Configuration(proxyBeanMethods = false)
    @Import(ByManagerName.class)
    static class InConnections {
        @Bean
        LettuceConnectionFactory boltsConnections(Environment environment, ClientResources threads) {
            return new LettuceConnectionFactory(server(environment, 1), client(threads));
        }

        @Bean
        @Primary
        LettuceConnectionFactory routingSubclass(
                Environment environment,
                ClientResources threads,
                @Qualifier("boltsConnections") RedisConnectionFactory bolts) {
            return new LettuceConnectionFactory(server(environment, 0), client(threads)) {
                @Override
                public RedisConnection getConnection() {
                    return Tenant.current().equals("bolt") ? bolts.getConnection() : super.getConnection();
                }
            };
        }

        @Bean
        @Primary
        RedisCacheManager onSubclass(Writers writers, RedisConnectionFactory connections) {
            return new RedisCacheManager(writers.on(connections), RedisCacheConfiguration.defaultCacheConfig());
        }

        @Bean
        RedisCacheManager onWrapper(
                Writers writers,
                RedisConnectionFactory others,
                @Qualifier("boltsConnections") RedisConnectionFactory bolts) {
            RedisConnectionFactory routing = (RedisConnectionFactory) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {RedisConnectionFactory.class},
                    (_, method, arguments) ->
                            method.invoke(Tenant.current().equals("bolt") ? bolts : others, arguments));
            return new RedisCacheManager(writers.on(routing), RedisCacheConfiguration.defaultCacheConfig());
        }

        private static RedisStandaloneConfiguration server(Environment environment, int offset) {
            RedisStandaloneConfiguration server =
                    new RedisStandaloneConfiguration("127.0.0.1", Applications.REDIS.port());
            server.setDatabase(environment.getRequiredProperty("spring.data.redis.database", Integer.class) + offset);
            return server;
        }

        private static LettuceClientConfiguration client(ClientResources threads) {
            return LettuceClientConfiguration.builder().clientResources(threads).build();
        }
    }

    /** Cached methods that go to other managers than the primary one. */
    @CacheConfig(cacheNames = "invoices")
    static class ByManagerName {
        @Cacheable(cacheManager = "appending", key = "#key")
        public Object findAppending(Object key, Supplier<Object> body) {
            return body.get();
        }

        @Cacheable(cacheManager = "advised", key = "#key")
        public Object findAdvised(Object key, Supplier<Object> body) {
            return body.get();
        }

        @Cacheable(cacheManager = "scoped", key = "#key")
        public Object findScoped(Object key, Supplier<Object> body) {
            return body.get();
        }

        @Cacheable(cacheManager = "onWrapper", key = "#key")
        public Object findOnWrapper(Object key, Supplier<Object> body) {
            return body.get();
        }
    }

    @Test
    void aTenantInTheKeySerializerReadsItsOwn() {
        keepsTenantsApart(SERIALIZER, MethodStyle.PLAIN::find, "cacheManager", "shops");
    }

    @Test
    void aTenantInThePrefixReadsItsOwn() {
        keepsTenantsApart(MANAGERS, MethodStyle.PLAIN::find, "prefixing", "shops");
    }

    @Test
    void aTenantThatTheManagerAppendsToTheNameReadsItsOwn() {
        keepsTenantsApart(
                MANAGERS,
                (node, key, body) -> node.bean(ByManagerName.class).findAppending(key, body),
                "appending",
                "invoices");
    }

    @Test
    void aTenantInAnAspectOnTheManagerReadsItsOwn() {
        keepsTenantsApart(
                MANAGERS,
                (node, key, body) -> node.bean(ByManagerName.class).findAdvised(key, body),
                "advised",
                "invoices");
    }

    @Test
    void aTenantInTheScopeOfTheManagerReadsItsOwn() {
        keepsTenantsApart(
                MANAGERS,
                (node, key, body) -> node.bean(ByManagerName.class).findScoped(key, body),
                "scoped",
                "invoices");
    }

    @Test
    void aTenantInASubclassOfTheConnectionFactoryReadsItsOwn() {
        keepsTenantsApart(ROUTING, MethodStyle.PLAIN::find, "onSubclass", "shops");
    }

    @Test
    void aTenantInARoutingConnectionFactoryReadsItsOwn() {
        keepsTenantsApart(
                ROUTING,
                (node, key, body) -> node.bean(ByManagerName.class).findOnWrapper(key, body),
                "onWrapper",
                "invoices");
    }

    @Test
    void aTenantDoesNotShareTheRunningLoadOfAnother() {
        SERIALIZER.check(always("bolt's", "acme's"), run -> {
            long number = run.row("any").id();
            Shops shops = run.first().shops();
            run.see(() -> Gate.during(
                    gate -> Tenant.as("acme", () -> shops.find(number, () -> gate.pass("acme's"))),
                    () -> run.see(() -> Tenant.as("bolt", () -> shops.find(number, () -> "bolt's")))));
        });
    }

    /** Expects two tenants with the same invoice number each to load, hit and evict only their own entry, on either node. */
    private static void keepsTenantsApart(Comparison comparison, Races.Read read, String manager, String cache) {
        comparison.check(always("acme's", "bolt's", "acme's", "bolt's", true, "acme's new", "bolt's", 2, 1), run -> {
            Row acme = run.row("acme's");
            Row bolt = run.row("bolt's");
            long number = acme.id();
            Consumer<Node> bothRead = node -> {
                run.see(() -> Tenant.as("acme", () -> read.on(node, number, acme::read)));
                run.see(() -> Tenant.as("bolt", () -> read.on(node, number, bolt::read)));
            };
            bothRead.accept(run.first());
            bothRead.accept(run.second());
            acme.write("acme's new");
            run.see(() -> Tenant.as(
                    "acme",
                    () -> run.second()
                            .bean(manager, CacheManager.class)
                            .getCache(cache)
                            .evictIfPresent(number)));
            bothRead.accept(run.first());
            run.see(acme::reads);
            run.see(bolt::reads);
        });
    }
}
