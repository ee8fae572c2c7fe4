package io.cacheguard.spring.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheguard.spring.cache.Starter.Annotated;
import io.cacheguard.spring.cache.Starter.Echo;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.springframework.aop.Advisor;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.transaction.annotation.EnableTransactionManagement;

final class AdviceOrderTest {
    @EnableTransactionManagement
    static class Checks {
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static Advisor permissions() {
            NameMatchMethodPointcutAdvisor advisor = new NameMatchMethodPointcutAdvisor((MethodInterceptor) call -> {
                if (call.getArguments()[1].equals("stranger")) {
                    throw new SecurityException();
                }
                return call.proceed();
            });
            advisor.setMappedName("of");
            return advisor;
        }
    }

    @Test
    void anAdvisorThatWasOutsideTheCacheStillSeesHits() {
        Starter.localWithoutEnableCaching()
                .withUserConfiguration(Checks.class, Annotated.class, Echo.class)
                .run(context -> {
                    Echo echo = context.getBean(Echo.class);
                    echo.of(1, "owner");
                    assertThat(echo.of(1, "colleague")).isEqualTo("owner");

                    assertThatThrownBy(() -> echo.of(1, "stranger")).isInstanceOf(SecurityException.class);
                });
    }
}
