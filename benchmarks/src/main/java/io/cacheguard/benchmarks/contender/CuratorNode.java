package io.cacheguard.benchmarks.contender;

import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.Locker;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Loads under Curator's {@code InterProcessMutex}, the faster of its two mutexes, after a second check. */
final class CuratorNode extends LettuceNode {

    private final CuratorFramework curator;

    CuratorNode(Setup setup) {
        super(setup);
        curator = CuratorFrameworkFactory.newClient(
                setup.scene().zooKeeper().get(), new ExponentialBackoffRetry(1000, 3));
        curator.start();
    }

    @Override
    Shop underLock(Object key) {
        try (var _ = new Locker(new InterProcessMutex(curator, "/locks/" + key))) {
            return checkAgainOrLoad(key);
        } catch (Exception e) {
            throw new IllegalStateException("Loading under Curator's lock failed", e);
        }
    }

    @Override
    public void close() {
        curator.close();
        super.close();
    }
}
