package oracle;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.SerDeUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.Text;

/**
 * Times one of Hive's SerDes on lines that are in memory already, reading every field.
 *
 * <p>The arguments are the file, a file for its rows as JSON, the number of rounds, the SerDe's
 * class, and its properties as key=value. Prints the seconds of the best round.
 */
public final class SerDeLoop {
  private SerDeLoop() {}

  public static void main(String[] args) throws Exception {
    Properties properties = new Properties();
    for (String pair : List.of(args).subList(4, args.length)) {
      properties.setProperty(pair.split("=", 2)[0], pair.split("=", 2)[1]);
    }
    // RegexSerDe needs a comment for each column.
    properties.setProperty("columns.comments", properties.getProperty("columns").replace(',', '\0'));
    var serde = (AbstractSerDe) Class.forName(args[3]).getConstructor().newInstance();
    serde.initialize(new Configuration(), properties, null);
    ObjectInspector inspector = serde.getObjectInspector();
    Text[] lines = Files.lines(Path.of(args[0])).map(Text::new).toArray(Text[]::new);
    double best = Double.MAX_VALUE;
    long values = 0;
    // One round more than asked for warms the JVM up.
    for (int round = 0; round <= Integer.parseInt(args[2]); round++) {
      long start = System.nanoTime();
      for (Text line : lines) {
        values += read(serde.deserialize(line), inspector);
      }
      best = Math.min(best, (System.nanoTime() - start) / 1e9);
    }
    try (var out = new PrintWriter(args[1], StandardCharsets.UTF_8)) {
      for (Text line : lines) {
        Object row = serde.deserialize(line);
        out.println(row == null ? "{}" : SerDeUtils.getJSONString(row, inspector));
      }
    }
    System.out.println(best + " " + values);
  }

  /** Counts the values, so that the JIT cannot leave the reading out. */
  private static int read(Object data, ObjectInspector inspector) {
    if (data == null) {
      return 0;
    }
    if (inspector instanceof PrimitiveObjectInspector primitive) {
      boolean writable = primitive.preferWritable();
      Object value =
          writable ? primitive.getPrimitiveWritableObject(data) : primitive.getPrimitiveJavaObject(data);
      return value == null ? 0 : 1;
    }
    int count = 0;
    if (inspector instanceof StructObjectInspector struct) {
      for (StructField field : struct.getAllStructFieldRefs()) {
        count += read(struct.getStructFieldData(data, field), field.getFieldObjectInspector());
      }
    } else if (inspector instanceof ListObjectInspector list) {
      for (Object element : list.getList(data)) {
        count += read(element, list.getListElementObjectInspector());
      }
    } else if (inspector instanceof MapObjectInspector map) {
      for (var entry : map.getMap(data).entrySet()) {
        count += read(entry.getKey(), map.getMapKeyObjectInspector());
        count += read(entry.getValue(), map.getMapValueObjectInspector());
      }
    }
    return count;
  }
}
