import dev.reprise.Reprise
import dev.reprise.api._
import dev.reprise.spi._
import java.io.{DataInput, DataOutput}
import java.lang.foreign.MemorySegment
import java.nio.DoubleBuffer
import java.util.{List => JavaList, Set => JavaSet}

/** Every public class of Reprise's own API, from Scala. Only `main` runs. */
object ApiUses {
  /** A case class is no Java record, so it needs a codec of its own. */
  case class Count(text: String)

  object CountCodec extends Codec[Count] {
    def write(count: Count, out: DataOutput): Unit = Codec.strings.write(count.text, out)
    def read(in: DataInput): Count = Count(Codec.strings.read(in))
  }

  def main(args: Array[String]): Unit = {
    val program: RankProgram = world => {
      // Scala does not inherit Java's static members, so these must be declared in Collective itself.
      val ranks = new Array[Int](world.size)
      world.run(Collective.allgather(Array(world.rank + 1), ranks))
      world.run(Collective.allreduce(ranks, Op.SUM))
      val values: Values[Count] = world.values(CountCodec)
      val all = values.allreduce(Count(ranks(world.rank).toString), (left, right) => Count(left.text + " " + right.text))
      if (world.rank == 0) println(all.text)
    }
    Reprise.runLocal(2, Settings.defaults.`with`("transports", "tcp"), program)
  }

  def collectives(world: Communicator, data: MemorySegment): Double = {
    val combiner: Op.Combiner = (left, _, result) => result.copyFrom(left)
    val plan: Plan = world.init(Collective.allreduce(data, data, Datatype.DOUBLE, Op.of("first", 8, false, combiner)))
    Plan.startAll(plan)
    val shuffled: Shuffled = world.shuffle(data, Blocks.packed(1L, 2L), Datatype.DOUBLE)
    val view = View.of(NioBuffers.segmentOf(DoubleBuffer.allocate(4), Datatype.DOUBLE), Datatype.DOUBLE, 2L, 2L)
    world.run(Grid.of(world, Array(2, 1), true, false).halo(view, 1, false))
    val edges = new Edges(JavaList.of(new Edge(0, view)), JavaList.of())
    world.exactSum(new ExactSum().add(shuffled.data).add(edges.sends.size + Sync.PSCW.ordinal.toDouble))
  }

  def training(weights: Array[Float]): Unit = {
    val state = Checkpoint.create.shared(MemorySegment.ofArray(weights))
    val program: RankProgram = world => {
      world.run(Collective.allreduce(JavaList.of(View.of(weights)), Op.AVERAGE).withWireType(Datatype.BFLOAT16))
      state.commit()
    }
    Reprise.runElastic(state, program)
  }

  def messages(world: Messaging): Long = {
    val sending: Request[Void] = world.isend(Array(1, 2), 1, 0)
    Request.awaitAll(JavaList.of(sending))
    val status: Status = world.receive(new Array[Int](2), Communicator.ANY_SOURCE, Communicator.ANY_TAG)
    val message: Message = world.receive(Datatype.INT, status.source, 0)
    message.data.byteSize
  }

  def windows(window: Window, data: MemorySegment, delivery: Delivery): Notify = {
    val region: Region = window.attach(data)
    window.lock(region.owner, LockMode.SHARED)
    window.put(data, region, 0)
    delivery.source.await()
    Notify.REMOTE
  }

  def blamed(failure: RepriseException): Int = failure match {
    case e: PeerFailedException                       => e.rank
    case e: CancelledException                        => (e: PeerException).rank
    case _: DeadlineException | _: MismatchException => Communicator.NO_RANK
  }

  object Alone extends Rendezvous {
    def rank = 0
    def size = 1
    def allgather(mine: Array[Byte]): JavaList[Array[Byte]] = JavaList.of[Array[Byte]](mine)
  }

  object Copy extends Algorithm {
    def name = "copy"
    def collectives: JavaSet[Collective.Kind] = JavaSet.of(Collective.Kind.ALLREDUCE)
    override def appliesTo(facts: Facts): Boolean = (facts.topology: Topology).size == 1
    def write(schedule: ScheduleBuilder): Unit = {
      val halves: Chunks = schedule.input.split(2)
      val result: Range = schedule.output
      val first: Operand = halves.at(0)
      (schedule.round: Round).reduce(first, halves.at(1), result)
    }
  }
}
