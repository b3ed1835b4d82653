package divgraph;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.neo4j.graphdb.Transaction;

/** Reads MessagePack as Cypher's values. */
record Decoder(ByteBuffer buffer, Handles handles, Transaction transaction) {
    Object read() {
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
            case 0xc4, 0xc5, 0xc6 -> bytes(unsigned(1 << (tag - 0xc4)));
            case 0xc7, 0xc8, 0xc9 -> extension(unsigned(1 << (tag - 0xc7)));
            case 0xcb -> buffer.getDouble();
            case 0xcc, 0xcd, 0xce -> Integer.toUnsignedLong(unsigned(1 << (tag - 0xcc)));
            case 0xd0 -> (long) buffer.get();
            case 0xd1 -> (long) buffer.getShort();
            case 0xd2 -> (long) buffer.getInt();
            case 0xcf, 0xd3 -> buffer.getLong();
            case 0xd4, 0xd5, 0xd6, 0xd7, 0xd8 -> extension(1 << (tag - 0xd4));
            case 0xd9, 0xda, 0xdb -> text(unsigned(1 << (tag - 0xd9)));
            case 0xdc, 0xdd -> list(unsigned(2 << (tag - 0xdc)));
            case 0xde, 0xdf -> map(unsigned(2 << (tag - 0xde)));
            default -> throw new IllegalArgumentException("Unknown MessagePack tag " + tag);
        };
    }

    private int unsigned(int width) {
        return switch (width) {
            case 1 -> Byte.toUnsignedInt(buffer.get());
            case 2 -> Short.toUnsignedInt(buffer.getShort());
            default -> buffer.getInt();
        };
    }

    private byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        buffer.get(bytes);
        return bytes;
    }

    private String text(int size) {
        return new String(bytes(size), UTF_8);
    }

    private List<Object> list(int size) {
        var list = new ArrayList<Object>(size);
        for (int index = 0; index < size; index++) {
            list.add(read());
        }
        return list;
    }

    private Map<String, Object> map(int size) {
        var map = new LinkedHashMap<String, Object>();
        for (int index = 0; index < size; index++) {
            map.put((String) read(), read());
        }
        return map;
    }

    private Object extension(int size) {
        return buffer.get() == Encoder.NODE
                ? transaction.getNodeByElementId(text(size))
                : handles.valueOf(Integer.parseInt(text(size)));
    }
}
