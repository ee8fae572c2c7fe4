package io.cacheguard.system.soak;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.Optional;
import tools.jackson.databind.json.JsonMapper;

/** What a node prints about itself. */
record Report(long keys, long writes, long heapKb, long threads, long openFiles) {

    private static final String PREFIX = "Report ";

    /** Collects the garbage first. */
    static Report ofThisJvm(long keys, long writes) {
        System.gc();
        long heap = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
        return new Report(
                keys,
                writes,
                heap / 1024,
                ManagementFactory.getThreadMXBean().getThreadCount(),
                ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class)
                        .getOpenFileDescriptorCount());
    }

    /** Ignores a line that is still being written. */
    static Optional<Report> lastIn(String output) {
        return output.substring(0, output.lastIndexOf('\n') + 1)
                .lines()
                .filter(line -> line.startsWith(PREFIX))
                .reduce((earlier, later) -> later)
                .map(line -> JsonMapper.shared().readValue(line.substring(PREFIX.length()), Report.class));
    }

    void print() {
        System.out.println(PREFIX + JsonMapper.shared().writeValueAsString(this));
    }
}
