package divgraph;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.NotFoundException;
import org.neo4j.graphdb.Transaction;
import org.neo4j.values.AnyValue;
import org.neo4j.values.storable.Value;
import org.neo4j.values.virtual.ListValue;
import org.neo4j.values.virtual.MapValue;
import org.neo4j.values.virtual.VirtualNodeValue;

/** Writes Cypher's values as MessagePack, into small blocks that are never copied. */
final class Encoder {
    static final byte NODE = 1;
    static final byte HANDLE = 2;
    static final byte VECTOR = 3;

    private static final int FIRST_BLOCK_BYTES = 4096;
    private static final int BLOCK_BYTES = 64 * 1024;
    private static final int MAX_DEPTH = 250; // Python's MessagePack stops at about 500.

    private final Handles handles;
    private final Heap heap;
    private final Transaction transaction;
    private final boolean holdsArguments;
    private final List<ByteBuffer> fullBlocks = new ArrayList<>();
    private ByteBuffer block = ByteBuffer.allocate(FIRST_BLOCK_BYTES);
    private long bytesInFullBlocks;

    Encoder(Handles handles, Heap heap, Transaction transaction, boolean holdsArguments) {
        this.handles = handles;
        this.heap = heap;
        this.transaction = transaction;
        this.holdsArguments = holdsArguments;
    }

    Encoder write(Object value) {
        write(value, 0);
        return this;
    }

    Encoder startList(int size) {
        tag(0xdd, 4).putInt(size);
        return this;
    }

    /** Starts a list, and returns the four bytes into which its size must be put later. */
    ByteBuffer startListOfUnknownSize() {
        startList(0);
        return block.slice(block.position() - 4, 4);
    }

    long size() {
        return bytesInFullBlocks + block.position();
    }

    /** Sends the message, and gives back its heap. */
    void drainTo(OutputStream output) throws IOException {
        for (ByteBuffer full : fullBlocks) {
            output.write(full.array(), 0, full.position());
        }
        output.write(block.array(), 0, block.position());
        fullBlocks.clear();
        heap.release();
    }

    @SuppressWarnings("removal") // A node's getId is what Cypher's id() gives.
    private void write(Object value, int depth) {
        if (depth > MAX_DEPTH) {
            throw new DivGraphError("Lists and maps may be nested at most " + MAX_DEPTH + " deep.");
        }
        if (value == null) {
            tag(0xc0, 0);
        } else if (value instanceof Double || value instanceof Float) {
            tag(0xcb, 8).putDouble(((Number) value).doubleValue());
        } else if (value instanceof Number whole) {
            tag(0xd3, 8).putLong(whole.longValue());
        } else if (value instanceof String || value instanceof Character) {
            sized(0xdb, unicode(value.toString()));
        } else if (value instanceof Boolean flag) {
            tag(flag ? 0xc3 : 0xc2, 0);
        } else if (value instanceof Node node) {
            extension(NODE, node.getId() + " " + node.getElementId());
        } else if (Vectors.isVector(value)) {
            vector(value);
        } else if (value instanceof AnyValue internal) {
            writeInternal(internal, depth);
        } else if (value instanceof Collection<?> list) {
            startList(list.size());
            for (Object item : list) {
                write(item, depth + 1);
            }
        } else if (value instanceof Map<?, ?> map) {
            tag(0xdf, 4).putInt(map.size());
            map.forEach((key, entry) -> {
                write(key, depth + 1);
                write(entry, depth + 1);
            });
        } else if (value instanceof byte[] bytes) {
            sized(0xc6, bytes);
        } else if (value instanceof double[] numbers) {
            startList(numbers.length);
            for (double number : numbers) {
                tag(0xcb, 8).putDouble(number);
            }
        } else if (value.getClass().isArray()) {
            int length = Array.getLength(value);
            startList(length);
            for (int index = 0; index < length; index++) {
                write(Array.get(value, index), depth + 1);
            }
        } else {
            handle(value);
        }
    }

    /** Arguments come as Cypher holds them, since Neo4j's copy into Java's types has no limit. */
    private void writeInternal(AnyValue value, int depth) {
        if (value instanceof Value storable) {
            Object plain = storable.asObject();
            // Points and durations are their own Java objects.
            if (plain instanceof AnyValue) {
                handle(plain);
            } else {
                write(plain, depth);
            }
        } else if (value instanceof VirtualNodeValue node) {
            extension(NODE, node.id() + " " + elementId(node.id()));
        } else if (value instanceof ListValue list) {
            startList(list.intSize());
            for (AnyValue item : list) {
                write(item, depth + 1);
            }
        } else if (value instanceof MapValue map) {
            tag(0xdf, 4).putInt(map.size());
            map.foreach((key, entry) -> {
                write(key, depth + 1);
                write(entry, depth + 1);
            });
        } else {
            handle(value);
        }
    }

    /** Empty for a node that has been deleted, which Python finds out by its id. */
    @SuppressWarnings("removal")
    private String elementId(long id) {
        try {
            return transaction.getNodeById(id).getElementId();
        } catch (NotFoundException deleted) {
            return "";
        }
    }

    private void handle(Object value) {
        String text = value.toString();
        extension(HANDLE, handles.numberOf(value, text) + " " + text);
    }

    /** Only an argument gets a handle: it may come back as a parameter, and is held anyway. */
    private void vector(Object vector) {
        double[] coordinates = Vectors.coordinates(vector);
        int size = 4 + 8 * coordinates.length;
        tag(0xc9, 5 + size).putInt(size).put(VECTOR);
        block.putInt(holdsArguments ? handles.numberOf(vector, "") : -1);
        for (double coordinate : coordinates) {
            block.putDouble(coordinate);
        }
    }

    /** Java would silently write a question mark for a lone surrogate. */
    private static byte[] unicode(String text) {
        for (int index = 0; index < text.length(); index++) {
            if (Character.isSurrogate(text.charAt(index))) {
                int point = text.codePointAt(index++);
                if (Character.isBmpCodePoint(point)) {
                    throw new DivGraphError(String.format(
                            "A string is not valid Unicode: it holds the lone surrogate U+%X.",
                            point));
                }
            }
        }
        return text.getBytes(UTF_8);
    }

    private void sized(int tag, byte[] bytes) {
        tag(tag, 4).putInt(bytes.length);
        for (int start = 0; start < bytes.length; ) {
            int count = Math.min(bytes.length - start, room(1).remaining());
            block.put(bytes, start, count);
            start += count;
        }
    }

    private void extension(byte type, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        tag(0xc9, 5 + bytes.length).putInt(bytes.length).put(type).put(bytes);
    }

    /** Writes a tag, and makes room for the bytes that follow it. */
    private ByteBuffer tag(int tag, int following) {
        return room(1 + following).put((byte) tag);
    }

    private ByteBuffer room(int bytes) {
        if (block.remaining() < bytes) {
            int capacity = Math.max(bytes, BLOCK_BYTES);
            heap.reserve(capacity);
            bytesInFullBlocks += block.position();
            fullBlocks.add(block);
            block = ByteBuffer.allocate(capacity);
        }
        return block;
    }
}
