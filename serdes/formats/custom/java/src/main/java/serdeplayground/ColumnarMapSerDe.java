package serdeplayground;

import java.util.List;
import java.util.StringJoiner;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.StringObjectInspector;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;

/** Reads and writes entries of a name, Ctrl-B and a value, joined by Ctrl-A. */
public final class ColumnarMapSerDe extends NamedValuesSerDe {
  private static final String JOINT = "\001";

  @Override
  String[] entries(String record) {
    return record.split(JOINT);
  }

  @Override
  char separator() {
    return '\002';
  }

  @Override
  protected Writable doSerialize(Object row, ObjectInspector inspector) {
    StructObjectInspector struct = (StructObjectInspector) inspector;
    List<? extends StructField> fields = struct.getAllStructFieldRefs();
    StringJoiner record = new StringJoiner(JOINT);
    for (int at = 0; at < fields.size(); at++) {
      StringObjectInspector text = (StringObjectInspector) fields.get(at).getFieldObjectInspector();
      String value = text.getPrimitiveJavaObject(struct.getStructFieldData(row, fields.get(at)));
      if (value != null) {
        // The row's own field names are Hive's internal ones, such as _col0.
        record.add(getColumnNames().get(at) + separator() + value);
      }
    }
    return counted(new Text(record.toString()));
  }
}
