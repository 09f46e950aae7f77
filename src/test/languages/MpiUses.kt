// Every public class of the package mpi, from Kotlin. Only main runs.
import java.nio.ByteBuffer
import mpi.*

object MpiUses {
    @JvmStatic
    fun main(args: Array<String>) {
        MPI.Init(args)
        val world: Intracomm = MPI.COMM_WORLD
        val line: Cartcomm = world.Create_cart(intArrayOf(2), booleanArrayOf(false), false)!!
        val values = intArrayOf(2 + 2 * line.Rank(), 0)
        if (line.Rank() == 1) {
            line.Send(values, 0, 1, MPI.INT, 0, 7)
        } else {
            line.Recv(values, 1, 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG)
            println(values.joinToString(" "))
        }
        MPI.Finalize()
    }

    fun messages(comm: Comm, bytes: ByteBuffer): Count {
        val again: Prequest = comm.sendInit(bytes, 1, MPI.BYTE, MPI.PROC_NULL, 0)
        Prequest.startAll(arrayOf(again))
        Request.waitAll(arrayOf(again, comm.iRecv(bytes, 1, MPI.BYTE, 0, 0)))
        val status: Status = Message().mProbe(MPI.ANY_SOURCE, 0, comm)
        return status.getElementsX(Datatype.createContiguous(2, MPI.INT))
    }

    fun topologies(grid: CartComm, graph: GraphComm, mpj: Graphcomm): Int {
        val shape: CartParms = grid.topo
        val step: ShiftParms = grid.shift(0, 1)
        val near: DistGraphNeighbors = graph.distGraphNeighbors
        val whole: GraphParms = mpj.Get()
        return shape.dims[0] + step.rank_dest + near.inDegree + whole.edges[0]
    }

    fun handles(both: Intercomm, bytes: ByteBuffer): List<Freeable> {
        val handler: Errhandler = MPI.ERRORS_RETURN
        both.setErrhandler(handler)
        val version: Version = MPI.getVersion()
        if (version.version < 3) throw MPIException("too old")
        val hints = Info()
        return listOf(Group.union(both.group!!, both.remoteGroup), Win(bytes, 8, 1, hints, both.merge(true)), hints)
    }

    fun pairs(bytes: ByteBuffer, a: Int2, b: ShortInt, c: LongInt, d: FloatInt): Double {
        val best: DoubleInt.Data = MPI.doubleInt.getData(bytes)
        val extents = listOf<Struct>(a, b, c, d).sumOf { it.extent }
        return best.value + extents + DoubleComplex.get(bytes).real + FloatComplex.get(bytes).imag
    }

    fun operations() = listOf(
        Op(object : UserFunction() {
            override fun call(input: Any, inOut: Any, count: Int, kind: Datatype) {}
        }, true),
        Op(object : User_function() {
            override fun Call(a: Any, i: Int, b: Any, j: Int, count: Int, kind: Datatype) {}
        }, true),
    )

    fun launch() = MpjMain.main(arrayOf("MpiUses"))
}
