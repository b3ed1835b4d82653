package divgraph;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.neo4j.graphdb.Node;

/** Writes Cypher's values as MessagePack, always in a type's widest form. */
final class Encoder {
    static final byte NODE = 1;
    static final byte HANDLE = 2;

    private final Handles handles;
    private ByteBuffer buffer = ByteBuffer.allocate(4096);

    Encoder(Handles handles) {
        this.handles = handles;
    }

    @SuppressWarnings("removal") // A node's getId is what Cypher's id() gives.
    Encoder write(Object value) {
        if (value == null) {
            tag(0xc0, 0);
        } else if (value instanceof Double || value instanceof Float) {
            tag(0xcb, 8).putDouble(((Number) value).doubleValue());
        } else if (value instanceof Number whole) {
            tag(0xd3, 8).putLong(whole.longValue());
        } else if (value instanceof String || value instanceof Character) {
            sized(0xdb, value.toString().getBytes(UTF_8));
        } else if (value instanceof Boolean flag) {
            tag(flag ? 0xc3 : 0xc2, 0);
        } else if (value instanceof Node node) {
            extension(NODE, node.getId() + " " + node.getElementId());
        } else if (value instanceof Collection<?> list) {
            startList(list.size());
            list.forEach(this::write);
        } else if (value instanceof Map<?, ?> map) {
            tag(0xdf, 4).putInt(map.size());
            map.forEach((key, entry) -> write(key).write(entry));
        } else if (value instanceof byte[] bytes) {
            sized(0xc6, bytes);
        } else if (value instanceof double[] vector) {
            startList(vector.length);
            for (double coordinate : vector) {
                tag(0xcb, 8).putDouble(coordinate);
            }
        } else if (value.getClass().isArray()) {
            int length = Array.getLength(value);
            startList(length);
            for (int index = 0; index < length; index++) {
                write(Array.get(value, index));
            }
        } else {
            extension(HANDLE, handles.numberOf(value) + " " + value);
        }
        return this;
    }

    Encoder startList(int size) {
        tag(0xdd, 4).putInt(size);
        return this;
    }

    /** Corrects the size of the list whose first element is at `position`. */
    Encoder setListSize(int position, int size) {
        buffer.putInt(position - 4, size);
        return this;
    }

    int size() {
        return buffer.position();
    }

    ByteBuffer bytes() {
        return buffer.flip();
    }

    private void sized(int tag, byte[] bytes) {
        tag(tag, 4 + bytes.length).putInt(bytes.length).put(bytes);
    }

    private void extension(byte type, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        tag(0xc9, 5 + bytes.length).putInt(bytes.length).put(type).put(bytes);
    }

    /** Writes a tag, and makes room for the bytes that follow it. */
    private ByteBuffer tag(int tag, int following) {
        if (buffer.remaining() <= following) {
            long needed = buffer.position() + 1L + following;
            int largest = Integer.MAX_VALUE - 8;
            if (needed > largest) {
                throw new DivGraphError("A row or an argument is larger than 2 GB.");
            }
            buffer = ByteBuffer.allocate((int) Math.min(2 * needed, largest)).put(buffer.flip());
        }
        return buffer.put((byte) tag);
    }
}
