package divgraph;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.neo4j.graphdb.Transaction;

/** Reads one message in MessagePack as Cypher's values, as it arrives, reserving heap for each. */
final class Decoder {
    // What Java's objects take, together with Neo4j's own value for each.
    private static final int SCALAR_BYTES = 40;
    private static final int CONTAINER_BYTES = 56;
    private static final int ITEM_BYTES = 8;
    private static final int ENTRY_BYTES = 56;

    private final ByteBuffer buffer = ByteBuffer.allocate(8192).limit(0);
    private final InputStream input;
    private final Handles handles;
    private final Heap heap;
    private final Transaction transaction;

    Decoder(InputStream input, Handles handles, Heap heap, Transaction transaction) {
        this.input = input;
        this.handles = handles;
        this.heap = heap;
        this.transaction = transaction;
    }

    Object read() throws IOException {
        heap.reserve(SCALAR_BYTES);
        int tag = unsigned(1);
        if (tag < 0x80 || tag >= 0xe0) {
            return (long) (byte) tag;
        }
        if (tag < 0xc0) {
            return tag < 0x90 ? map(tag - 0x80) : tag < 0xa0 ? list(tag - 0x90) : text(tag - 0xa0);
        }
        return switch (tag) {
            case 0xc0 -> null;
            case 0xc2, 0xc3 -> tag == 0xc3;
            case 0xc4, 0xc5, 0xc6 -> binary(unsigned(1 << (tag - 0xc4)));
            case 0xc7, 0xc8, 0xc9 -> extension(unsigned(1 << (tag - 0xc7)));
            case 0xcb -> next(8).getDouble();
            case 0xcc, 0xcd, 0xce -> Integer.toUnsignedLong(unsigned(1 << (tag - 0xcc)));
            case 0xcf -> unsignedLong();
            case 0xd0 -> (long) next(1).get();
            case 0xd1 -> (long) next(2).getShort();
            case 0xd2 -> (long) next(4).getInt();
            case 0xd3 -> next(8).getLong();
            case 0xd4, 0xd5, 0xd6, 0xd7, 0xd8 -> extension(1 << (tag - 0xd4));
            case 0xd9, 0xda, 0xdb -> text(unsigned(1 << (tag - 0xd9)));
            case 0xdc, 0xdd -> list(unsigned(2 << (tag - 0xdc)));
            case 0xde, 0xdf -> map(unsigned(2 << (tag - 0xde)));
            default -> throw new IllegalArgumentException("Unknown MessagePack tag " + tag);
        };
    }

    private int unsigned(int width) throws IOException {
        return switch (width) {
            case 1 -> Byte.toUnsignedInt(next(1).get());
            case 2 -> Short.toUnsignedInt(next(2).getShort());
            default -> next(4).getInt();
        };
    }

    private long unsignedLong() throws IOException {
        long number = next(8).getLong();
        if (number < 0) {
            throw new DivGraphError("A whole number is too large for Neo4j, which has 64 bits.");
        }
        return number;
    }

    private byte[] binary(int size) throws IOException {
        heap.reserve(size);
        return bytes(size);
    }

    private String text(int size) throws IOException {
        heap.reserve(SCALAR_BYTES + 2L * size);
        return new String(bytes(size), UTF_8);
    }

    private List<Object> list(int size) throws IOException {
        heap.reserve(CONTAINER_BYTES + (long) ITEM_BYTES * size);
        var list = new ArrayList<Object>(size);
        for (int index = 0; index < size; index++) {
            list.add(read());
        }
        return list;
    }

    private Map<String, Object> map(int size) throws IOException {
        heap.reserve(2 * CONTAINER_BYTES + (long) ENTRY_BYTES * size);
        var map = new LinkedHashMap<String, Object>();
        for (int index = 0; index < size; index++) {
            map.put((String) read(), read());
        }
        return map;
    }

    private Object extension(int size) throws IOException {
        byte type = next(1).get();
        String text = new String(bytes(size), UTF_8);
        return type == Encoder.NODE
                ? transaction.getNodeByElementId(text)
                : handles.valueOf(Integer.parseInt(text));
    }

    private byte[] bytes(int size) throws IOException {
        byte[] bytes = new byte[size];
        for (int start = 0; start < size; ) {
            int count = Math.min(size - start, next(1).remaining());
            buffer.get(bytes, start, count);
            start += count;
        }
        return bytes;
    }

    /** The buffer, once it holds this many bytes. It can read ahead, but only heartbeats follow. */
    private ByteBuffer next(int bytes) throws IOException {
        while (buffer.remaining() < bytes) {
            buffer.compact();
            int count = input.read(buffer.array(), buffer.position(), buffer.remaining());
            if (count < 0) {
                throw new EOFException();
            }
            buffer.position(buffer.position() + count).flip();
        }
        return buffer;
    }
}
