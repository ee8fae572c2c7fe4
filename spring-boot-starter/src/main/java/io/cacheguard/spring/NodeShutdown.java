package io.cacheguard.spring;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Closes the guards and their parts after the application's beans, any of which may evict while it is destroyed. Spring
 * destroys beans in the reverse order of their creation, and creates a post-processor such as this before ordinary beans.
 */
final class NodeShutdown implements BeanFactoryPostProcessor, DisposableBean {

    static final String BEAN = "cacheGuardShutdown";

    private static final Logger LOG = LoggerFactory.getLogger(NodeShutdown.class);

    private final Deque<AutoCloseable> newestFirst = new ConcurrentLinkedDeque<>();

    /** Returns the part, which will be closed before the parts that came earlier. Its bean must have no destroy method. */
    <T extends AutoCloseable> T closing(T part) {
        newestFirst.push(part);
        return part;
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {}

    @Override
    public void destroy() {
        for (AutoCloseable part = newestFirst.poll(); part != null; part = newestFirst.poll()) {
            try {
                part.close();
            } catch (Exception e) {
                LOG.warn("{} could not be closed", part.getClass().getSimpleName(), e);
            }
        }
    }
}
