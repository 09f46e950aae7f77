package dev.reprise.spark;

import dev.reprise.api.RepriseException;
import dev.reprise.spi.Rendezvous;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.BarrierTaskInfo;
import org.apache.spark.SparkEnv;

/** The tasks of a barrier stage find each other through the driver. */
record BarrierRendezvous(BarrierTaskContext task) implements Rendezvous {
    @Override
    public int rank() {
        return task.partitionId();
    }

    @Override
    public int size() {
        return task.numPartitions();
    }

    @Override
    public List<byte[]> allgather(byte[] mine) {
        return Stream.of(task.allGather(Base64.getEncoder().encodeToString(mine)))
                .map(Base64.getDecoder()::decode)
                .toList();
    }

    @Override
    public InetAddress localAddress() {
        String ownHost = SparkEnv.get().blockManager().blockManagerId().host();
        List<String> executors =
                Stream.of(task.getTaskInfos()).map(BarrierTaskInfo::address).toList();
        return address(executors, ownHost, () -> List.of(task.allGather(ownHost)));
    }

    /**
     * Loopback if all executors share a host, and otherwise the address from which they fetch this one's blocks.
     *
     * @param executors each task's, as {@code host:port}
     * @param ownHosts gathers each task's own idea of its host, which takes Spark a second
     */
    static InetAddress address(List<String> executors, String ownHost, Supplier<List<String>> ownHosts) {
        Set<String> hosts = executors.stream()
                .map(executor -> executor.replaceFirst(":\\d+$", ""))
                .collect(Collectors.toCollection(TreeSet::new));
        if (hosts.size() == 1 && executors.stream().distinct().count() > 1) {
            // Behind NAT or a sidecar, the driver sees one address for executors of many hosts.
            hosts.clear();
            hosts.addAll(ownHosts.get());
        }
        if (hosts.size() == 1) {
            return InetAddress.getLoopbackAddress();
        }
        String advice = "; set SPARK_LOCAL_IP for this executor, or Reprise's interface setting";
        try {
            InetAddress own = InetAddress.getByName(ownHost);
            if (own.isLoopbackAddress() && !hosts.stream().allMatch(host -> host.startsWith("127."))) {
                throw new RepriseException("the tasks run on " + hosts + ", but this executor's host " + ownHost
                        + " is the loopback address " + own.getHostAddress() + advice);
            }
            return own;
        } catch (UnknownHostException e) {
            throw new RepriseException("this executor's host " + ownHost + " has no address" + advice, e);
        }
    }
}
