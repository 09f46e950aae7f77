// Every public class of Reprise's own API, from Kotlin. Only main runs.
import dev.reprise.Reprise
import dev.reprise.api.*
import dev.reprise.spi.*
import java.lang.foreign.MemorySegment
import java.nio.DoubleBuffer

object ApiUses {
    @JvmRecord
    data class Count(val sums: List<Int>)

    @JvmStatic
    fun main(args: Array<String>) {
        val program = RankProgram { world ->
            val ranks = IntArray(world.size())
            world.run(Collective.allgather(intArrayOf(world.rank() + 1), ranks))
            world.run(Collective.allreduce(ranks, Op.SUM))
            val values: Values<Count> = world.values(Codec.of(Count::class.java))
            val all = values.shuffle(listOf(Count(listOf(ranks[world.rank()])))) { 0 }
            if (world.rank() == 0) println(all.flatMap { it.sums }.joinToString(" "))
        }
        Reprise.runLocal(2, Settings.defaults().with("transports", "tcp"), program)
    }

    fun collectives(world: Communicator, data: MemorySegment): Double {
        val first = Op.of("first", 8, false) { left, _, result -> result.copyFrom(left) }
        world.init(Collective.allreduce(data, data, Datatype.DOUBLE, first)).use { Plan.startAll(it) }
        val shuffled: Shuffled = world.shuffle(data, Blocks.packed(1L, 2L), Datatype.DOUBLE)
        val view = View.of(NioBuffers.segmentOf(DoubleBuffer.allocate(4), Datatype.DOUBLE), Datatype.DOUBLE, 2, 2)
        world.run(Grid.of(world, intArrayOf(2, 1), true, false).halo(view, 1, false))
        val edges = Edges(listOf(Edge(0, view)), listOf())
        return world.exactSum(ExactSum().add(shuffled.data).add(edges.sends.size + Sync.PSCW.ordinal.toDouble()))
    }

    fun training(weights: FloatArray) {
        val state = Checkpoint.create().shared(MemorySegment.ofArray(weights))
        Reprise.runElastic(state) { world ->
            world.run(Collective.allreduce(listOf(View.of(weights)), Op.AVERAGE).withWireType(Datatype.BFLOAT16))
            state.commit()
        }
    }

    fun halves(world: Communicator): String? =
        world.split(world.rank() % 2, 0)?.values(Codec.strings())?.allreduce("a") { left, right -> left + right }

    fun messages(world: Messaging): Long {
        Request.awaitAll(listOf(world.isend(intArrayOf(1, 2), 1, 0)))
        val status: Status = world.receive(IntArray(2), Communicator.ANY_SOURCE, Communicator.ANY_TAG)
        val message: Message = world.receive(Datatype.INT, status.source, 0)
        return message.data.byteSize()
    }

    fun windows(window: Window, data: MemorySegment, delivery: Delivery): Notify {
        val region: Region = window.attach(data)
        window.lock(region.owner(), LockMode.SHARED)
        window.put(data, region, 0)
        delivery.source().await()
        return Notify.REMOTE
    }

    fun blamed(failure: RepriseException): Int = when (failure) {
        is PeerFailedException, is CancelledException -> failure.let(PeerException::rank)
        is DeadlineException, is MismatchException -> Communicator.NO_RANK
        else -> throw failure
    }

    object Alone : Rendezvous {
        override fun rank() = 0
        override fun size() = 1
        override fun allgather(mine: ByteArray) = listOf(mine)
    }

    object Copy : Algorithm {
        override fun name() = "copy"
        override fun collectives() = setOf(Collective.Kind.ALLREDUCE)
        override fun appliesTo(facts: Facts) = facts.topology().let(Topology::size) == 1
        override fun write(schedule: ScheduleBuilder) {
            val halves: Chunks = schedule.input().split(2)
            val result: Range = schedule.output()
            val first: Operand = halves.at(0)
            val round: Round = schedule.round()
            round.reduce(first, halves.at(1), result)
        }
    }
}
