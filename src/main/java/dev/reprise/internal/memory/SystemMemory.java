package dev.reprise.internal.memory;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How much more memory this process can have before the kernel ends it. */
final class SystemMemory {
    private SystemMemory() {}

    /**
     * Returns the free and reclaimable memory within the container's limit. A figure that the system does not give
     * counts as unlimited.
     *
     * @param slabBytes what the caller holds already. Pages that nobody has touched are in no process's figures
     */
    static long availableBytes(long slabBytes) {
        long host = number("/proc/meminfo", "MemAvailable:").orElse(Long.MAX_VALUE >> 10) << 10;
        long own = slabBytes + (number("/proc/self/status", "RssAnon:").orElse(0) << 10);
        // Only the root of a container's own hierarchy has this limit, and then the figures beside it cover all ranks.
        long container = number("/sys/fs/cgroup/memory.max", "").isEmpty()
                ? 0
                : number("/sys/fs/cgroup/memory.stat", "anon ").orElse(0)
                        + number("/sys/fs/cgroup/memory.stat", "shmem ").orElse(0);
        long limit =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        return Math.clamp(limit - Math.max(own, container), 0, host);
    }

    private static OptionalLong number(String file, String label) {
        if (!Platform.LINUX) {
            return OptionalLong.empty();
        }
        try {
            Matcher found = Pattern.compile("(?m)^" + label + "\\s*(\\d+)").matcher(Files.readString(Path.of(file)));
            return found.find() ? OptionalLong.of(Long.parseLong(found.group(1))) : OptionalLong.empty();
        } catch (IOException absent) {
            return OptionalLong.empty();
        }
    }
}
