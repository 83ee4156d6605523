import Looma.Encodings
import Looma.Examples
import Looma.Marks
