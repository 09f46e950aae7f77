import java.nio.ByteBuffer
import mpi._

/** Every public class of the package mpi, from Scala. Only `main` runs. */
object MpiUses {
  def main(args: Array[String]): Unit = {
    MPI.Init(args)
    val world: Intracomm = MPI.COMM_WORLD
    val line: Cartcomm = world.Create_cart(Array(2), Array(false), false)
    val values = Array(2 + 2 * line.Rank, 0)
    if (line.Rank == 1) line.Send(values, 0, 1, MPI.INT, 0, 7)
    else {
      // Scala does not inherit Java's static members, so these must be declared in MPI itself.
      line.Recv(values, 1, 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG)
      println(values.mkString(" "))
    }
    MPI.Finalize()
  }

  def messages(comm: Comm, bytes: ByteBuffer): Count = {
    val again: Prequest = comm.sendInit(bytes, 1, MPI.BYTE, MPI.PROC_NULL, 0)
    Prequest.startAll(Array(again))
    Request.waitAll(Array[Request](again, comm.iRecv(bytes, 1, MPI.BYTE, 0, 0)))
    val status: Status = new Message().mProbe(MPI.ANY_SOURCE, 0, comm)
    status.getElementsX(Datatype.createContiguous(2, MPI.INT))
  }

  def topologies(grid: CartComm, graph: GraphComm, mpj: Graphcomm): Int = {
    val shape: CartParms = grid.getTopo
    val step: ShiftParms = grid.shift(0, 1)
    val near: DistGraphNeighbors = graph.getDistGraphNeighbors
    val whole: GraphParms = mpj.Get
    shape.dims(0) + step.rank_dest + near.getInDegree + whole.edges(0)
  }

  def handles(both: Intercomm, bytes: ByteBuffer): Seq[Freeable] = {
    val handler: Errhandler = MPI.ERRORS_RETURN
    both.setErrhandler(handler)
    val version: Version = MPI.getVersion
    if (version.getVersion < 3) throw new MPIException("too old")
    val hints = new Info()
    Seq(Group.union(both.getGroup, both.getRemoteGroup), new Win(bytes, 8, 1, hints, both.merge(true)), hints)
  }

  def pairs(bytes: ByteBuffer): Double = {
    val kinds = Seq[Struct](MPI.int2: Int2, MPI.shortInt: ShortInt, MPI.longInt: LongInt, MPI.floatInt: FloatInt)
    val best = MPI.doubleInt.getData[DoubleInt#Data](bytes)
    best.getValue + kinds.map(_.getExtent).sum + DoubleComplex.get(bytes).getReal + FloatComplex.get(bytes).getImag
  }

  def operations: Seq[Op] = Seq(
    new Op(new UserFunction { override def call(in: Any, inOut: Any, count: Int, kind: Datatype): Unit = () }, true),
    new Op(new User_function { def Call(a: Any, i: Int, b: Any, j: Int, count: Int, kind: Datatype): Unit = () }, true))

  def launch(): Unit = MpjMain.main(Array("MpiUses"))
}
