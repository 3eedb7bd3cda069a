package serdeplayground;

import java.util.regex.Pattern;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.io.Writable;

/** Reads {@code key=value} pairs between white space. */
public final class KeyValueSerDe extends NamedValuesSerDe {
  private static final Pattern WHITE_SPACE = Pattern.compile("\\s+");

  @Override
  String[] entries(String record) {
    return WHITE_SPACE.split(record);
  }

  @Override
  char separator() {
    return '=';
  }

  @Override
  protected Writable doSerialize(Object row, ObjectInspector inspector) throws SerDeException {
    throw new SerDeException("KeyValueSerDe only reads");
  }
}
