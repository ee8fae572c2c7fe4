package io.cacheguard.spring.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.spring.Applications;
import io.cacheguard.spring.CacheGuardAutoConfiguration;
import io.cacheguard.spring.CacheVerdict;
import io.cacheguard.spring.CacheVerdicts;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointAutoConfiguration;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.web.WebEndpointsSupplier;
import org.springframework.boot.actuate.endpoint.web.WebOperation;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;

final class EndpointAccessTest {
    private static final String EXPOSED = "management.endpoints.web.exposure.include=cacheguard";

    private final WebApplicationContextRunner application = new WebApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    CacheGuardAutoConfiguration.class,
                    CacheGuardEndpointAutoConfiguration.class,
                    EndpointAutoConfiguration.class,
                    WebEndpointAutoConfiguration.class))
            .withPropertyValues("cacheguard.store=local");

    @Test
    void nothingIsOfferedUntilTheApplicationExposesIt() {
        assertThat(operationsWith()).isEmpty();
        assertThat(operationsWith(EXPOSED)).contains(OperationType.READ, OperationType.WRITE);
    }

    @Test
    void readOnlyAccessLeavesNoWayToChangeAnything() {
        assertThat(operationsWith(EXPOSED, "management.endpoint.cacheguard.access=READ_ONLY"))
                .containsOnly(OperationType.READ);
    }

    @Test
    void theCountsNeedNoMeterRegistry() {
        application.withPropertyValues(EXPOSED).run(context -> {
            Applications.echoes(context).get("k");

            CacheSummary echoes = context.getBean(CacheGuardEndpoint.class)
                    .overview()
                    .caches()
                    .get(0);

            assertThat(echoes.answers().origin()).isOne();
            assertThat(echoes.loads().count()).isOne();
        });
    }

    @Test
    void theOverviewHasTheVerdictsOnSpringsCaches() {
        List<CacheVerdict> verdicts = List.of(new CacheVerdict("shops", false, "It has a custom writer"));
        application
                .withPropertyValues(EXPOSED)
                .run(context -> assertThat(context.getBean(CacheGuardEndpoint.class)
                                .overview()
                                .springCaches())
                        .isEmpty())
                .withBean(CacheVerdicts.class, () -> () -> verdicts)
                .run(context -> assertThat(context.getBean(CacheGuardEndpoint.class)
                                .overview()
                                .springCaches())
                        .isEqualTo(verdicts));
    }

    private List<OperationType> operationsWith(String... properties) {
        List<OperationType> types = new ArrayList<>();
        application
                .withPropertyValues(properties)
                .run(context -> context.getBean(WebEndpointsSupplier.class).getEndpoints().stream()
                        .flatMap(endpoint -> endpoint.getOperations().stream())
                        .map(WebOperation::getType)
                        .forEach(types::add));
        return types;
    }
}
