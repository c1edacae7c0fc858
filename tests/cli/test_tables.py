"""A table as people save it gives the clean one's result, or a message that says what to do."""

import codecs
import math

from arrays import figures
from program import ProgramTest, main

NAN = math.nan
CLEAN = "id,x,n\nr0,-1.5,7\nr1,1234.25,-2\nr2,0.125,30\n"
COLUMNS = {"x": [-1.5, 1234.25, 0.125], "n": [7, -2, 30]}
MANY = 250_000  # rows enough for several threads


def encoded(text):
    return text if isinstance(text, bytes) else text.encode()


class TableTest(ProgramTest):
    def assert_columns(self, text, columns, skipped=(), options=""):
        with self.subTest(text=text[:100], options=options):
            report = self.read(encoded(text), options)
            self.assertEqual([array["name"] for array in report["arrays"]], list(columns))
            self.assertEqual([array["name"] for array in report["skipped"]], list(skipped))
            for array, values in zip(report["arrays"], columns.values(), strict=True):
                self.assert_holds(array, **figures(values))

    def assert_clean(self, text, options=""):
        self.assert_columns(text, COLUMNS, ["id"], options)

    def assert_one_array(self, text, shape, values, options=""):
        with self.subTest(text=text[:100], options=options):
            (array,) = self.read(encoded(text), options)["arrays"]
            self.assert_holds(array, name=None, shape=shape, **figures(values))

    def assert_asks(self, text, *phrases, options=""):
        self.assert_refused(encoded(text), *phrases, options=options)


class Dialects(TableTest):
    def test_separators_and_padding(self):
        for separator in ",", ";", "\t", " ", ", ", " ; ", "    ", ",\t", " \t ":
            self.assert_clean(CLEAN.replace(",", separator))
        self.assert_clean("  id\t\tx n\n r0 -1.5\t7 \nr1  1234.25 -2\nr2\t0.125\t30\n")

    def test_line_ends_and_empty_rows(self):
        for end in "\r\n", "\r", "\n\n", "\n  \n", "\n,,\n", '\n"","",""\n', ",\n", ",,\n":
            self.assert_clean(CLEAN.replace("\n", end))
        self.assert_clean(CLEAN.rstrip())
        self.assert_clean(CLEAN.replace("n\n", "n,\n"))
        self.assert_clean(CLEAN.replace("7\n", "7,\n"))

    def test_comments(self):
        self.assert_clean('# a "note, with; marks\n' + CLEAN.replace("r1", "  # 1,2,3\nr1"))
        self.assert_columns("#,x\n1,5\n", {"#": [1], "x": [5]})

    def test_a_row_is_not_lost_as_a_comment(self):
        for separator in ",;\t ":
            text = CLEAN.replace("r1", "#1001").replace(",", separator)
            self.assert_asks(text, "line 3", "--comments")
            self.assert_clean(text, "--comments no")
        self.assert_columns(text, {"x": [-1.5, 0.125], "n": [7, 30]}, ["id"], "--comments yes")
        self.assert_asks(text.replace("#", "  #"), "line 3", "--comments", options="--array x")
        self.assert_asks("#a,1\nb,2\n", "line 1", "--comments", options="--header no")
        for only_such in CLEAN.replace("r", "#"), "#1,5\n#2,6\n":
            self.assert_asks(only_such, "--comments no")
        self.assert_clean("#a,1,2\n" + CLEAN.replace("r1", "#note\n#id,x,n\n#N/A"))
        self.assert_one_array("1,2\n#3,4\n5,6\n", [2, 2], [1, 2, 5, 6])

    def test_byte_order_marks(self):
        for encoding in "utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be":
            self.assert_columns("\ufeffé,雪\n1,2\n".encode(encoding), {"é": [1], "雪": [2]})
        self.assert_asks(codecs.BOM_UTF16_LE + b"1\0\n", "UTF-16")

    def test_quotes(self):
        self.assert_clean('"' + CLEAN.replace(",", '", "').replace("\n", ' "\n"')[:-1])
        self.assert_clean(CLEAN.replace("r1", '"a, ""b""\n\n# c"'))
        self.assert_clean(CLEAN.replace("r1", '5" disk'))
        self.assert_columns('"a b" c\n1 2\n', {"a b": [1], "c": [2]})

    def test_a_quote_changes_nothing_else_in_its_row(self):
        columns = {"x": [1.0, NAN, 3.0], "n": [4.0, 5.0, NAN]}
        for separator in ",", ";", "\t":
            for quote in "", '"':
                rows = ["id|x|n", "'a'| 1 |4 |", " 'b' | |5", "'c'|3|"]
                text = "\r\n".join(rows).replace("|", separator).replace("'", quote)
                self.assert_columns(text, columns, ["id"])

    def test_a_stray_quote_does_not_swallow_rows(self):
        self.assert_asks(CLEAN.replace("r1", '"r1'), "line 3", "never closed")
        self.assert_asks(CLEAN.replace("r0", '"big" r0').replace("r2", '"r2"'), "line 2", "quote")

    def test_separators_inside_other_fields(self):
        self.assert_columns("run id\tx\nrun 1\t5\n", {"x": [5]}, ["run id"])
        self.assert_columns("a;b,x\nc;d,5\n", {"x": [5]}, ["a;b"])
        self.assert_columns("mean loss\n1\n2\n", {"mean loss": [1, 2]})

    def test_a_line_that_names_the_separator(self):
        for separator in ",;|\t":
            self.assert_clean(f"sep={separator}\r\n" + CLEAN.replace(",", separator))
        self.assert_columns("sep=;\nx,y\n1,5\n", {"x,y": [1.5]}, options="--decimal comma")
        self.assert_asks("sep=,\nx\n1\noops\n", "line 4")

    def test_decimal_commas(self):
        european = CLEAN.replace(",", ";").replace(".", ",")
        self.assert_clean(european)
        self.assert_one_array("1,5;2,5\n3;4\n", [2, 2], [1.5, 2.5, 3.0, 4.0])
        for doubtful, value in [
            ("x;n\n1,234;2\n", 1.234),
            ("x\tn\n1,5\t2\n", 1.5),
            ('x,n\n"1,5",2\n', 1.5),
        ]:
            self.assert_asks(doubtful, "line 2, column 1 (x)", "--decimal comma")
            self.assert_columns(doubtful, {"x": [value], "n": [2]}, options="--decimal comma")
            self.assert_columns(doubtful, {"n": [2]}, ["x"], "--decimal point")
        self.assert_asks("x\n1,5\n2,5\n", "line 2", "--decimal comma")
        self.assert_columns("x\n1,5\n2,5\n", {"x": [1.5, 2.5]}, options="--decimal comma")
        self.assert_asks(european.replace(";7", ";1.007"), "'1.007' has a point")

    def test_points_that_may_all_group_thousands(self):
        text = "x;n\n1.234;2\n987;3\n"
        self.assert_asks(text, "line 2, column 1 (x)", "--decimal point")
        self.assert_columns(text, {"x": [1.234, 987.0], "n": [2, 3]}, options="--decimal point")
        for sure in "0.234", "1.5e3", "1234.567":
            self.assert_columns(text.replace("987", sure), {"x": [1.234, float(sure)], "n": [2, 3]})


class Headers(TableTest):
    def test_without_one_the_table_is_one_array(self):
        self.assert_one_array("1,2,3\n4,9,6\n", [2, 3], [1, 2, 3, 4, 9, 6])
        self.assert_one_array("1 2\n3 0.5\n", [2, 2], [1.0, 2.0, 3.0, 0.5])
        self.assert_one_array("0\n0.5\n", [2], [0.0, 0.5])
        self.assert_one_array("1,2,\n3,4,\n", [2, 2], [1, 2, 3, 4])
        self.assert_one_array("1,nan\n3,nan\n", [2, 2], [1.0, NAN, 3.0, NAN])

    def test_row_labels(self):
        self.assert_columns(",x\n0,5\n1,6\n", {"x": [5, 6]}, [""])
        self.assert_columns(",0,1\n0,5,7\nb,6,8\n", {"0": [5, 6], "1": [7, 8]}, [""])
        self.assert_columns(",2020,2021\na,5,7\n", {"2020": [5], "2021": [7]}, [""])
        self.assert_asks(",10,20\na,5,7\n", "line 1", "--header")

    def test_labels_that_r_gives_no_name(self):
        for separator in " \t,":
            text = '"x" "n"\n"1" 1.5 2\n"2" NA 3\n'.replace(" ", separator)
            self.assert_columns(text, {"x": [1.5, NAN], "n": [2, 3]}, [""])
        self.assert_columns('"x"\n"1" 5\n"2" 6\n', {"x": [5, 6]}, [""])
        self.assert_asks("Second run\n1 2 3\n", "line 2 has 3 fields")

    def test_names_that_are_empty_or_taken(self):
        self.assertEqual(self.names(b"x,,x\n1,2,3\n"), ["x", "column 2", "x (column 3)"])

    def test_very_many_names_that_start_alike(self):
        """A search through all the earlier ones would outlast the tests' patience."""
        name, count = "temperature_of_sensor", 400_000
        table = self.file(f"{name},".encode() * count + b"y\n" + b"1," * count + b"2\n")
        (got,) = self.stats(table, "--array", f"{name} (column {count})")
        self.assert_holds(got, sum=1)

    def test_counting_above_fractions(self):
        text = "0,1\n0.5,2\n"
        self.assert_asks(text, "line 1", "--header")
        self.assert_columns(text, {"0": [0.5], "1": [2]}, options="--header yes")
        self.assert_one_array(text, [2, 2], [0.0, 1.0, 0.5, 2.0], "--header no")
        self.assert_asks("2020,2021\n0.5,2\n", "line 1", "--header")
        self.assert_one_array("0,1\n5,2\n", [2, 2], [0, 1, 5, 2])
        self.assert_one_array("0,1\nnan,2\n", [2, 2], [0.0, 1.0, NAN, 2.0])

    def test_a_first_row_of_values_with_text_in_it(self):
        for text in (
            "r0,1.5\nr1,2\n",
            "#DIV/0!,1\n2,3\n",
            "n/a,1\n2,3\n",
            "r0,1\nr1,2\n",
            "9 kg,1\n2,3\n",
            "ann,1987\nbob,1990\n",
            "ann,0\nbob,1\n",
            "  12 red\n   5 blue\n",
            "1 2 3 # first\n4 5 6 # second\n",
        ):
            self.assert_asks(text, "line 1", "--header")
        self.assert_columns("r0,1.5\nr1,2\n", {None: [1.5, 2.0]}, ["column 1"], "--header no")
        for one, next_one in ("2020", "2021"), ("0", "1"):
            self.assert_columns(f"id,{one},{next_one}\na,5,6\n", {one: [5], next_one: [6]}, ["id"])

    def test_a_formatted_number_is_not_taken_for_a_name(self):
        for field in "\u22123", "(3)", "3-", "12%", '"1,250.5"', "1\u00a0250", "2024-01-05":
            self.assert_asks(f"{field},1\n2,3\n", "line 1", field.strip('"'), "--header")
        self.assert_asks("\uff11\uff0e\uff15\n2.5\n", "line 1", "--header")
        self.assert_asks("1,5\t2\n3\t4\n", "line 1", "--decimal")
        self.assert_columns("x1,x2\n1,2\n", {"x1": [1], "x2": [2]})
        self.assert_asks("\u22123.75\n2.5\n", "line 1", "--header")
        self.assert_columns("n,25%\n1,2\n", {"n": [1], "25%": [2]})
        self.assert_columns("25%\n1\n", {"25%": [1]}, options="--header yes")

    def test_titles_and_units(self):
        for text, lines in [
            ("Second run\n\n" + CLEAN, "1"),
            ("Second run,,\n,,\n" + CLEAN, "1-2"),
            ("run,run,run\n" + CLEAN, "1"),
            (CLEAN.replace("n\n", "n\n,m/s,kg\n"), "2"),
            ("```\n" + CLEAN + "```\n", "1,6-99"),
        ]:
            self.assert_asks(text, "line", "--skip-lines")
            self.assert_clean(text, f"--skip-lines {lines}")
        self.assert_asks("Second run,\n1,2\n", "line 1", "--skip-lines")

    def test_totals(self):
        text = CLEAN + "Total:,1232.875,35\r\n,,\r\n# end\r\n"
        self.assert_asks(text, "line 5", "--totals")
        self.assert_clean(text, "--totals yes")
        self.assertEqual(self.read(encoded(text), "--totals no")["arrays"][1]["sum"], 70)
        self.assert_one_array("1\n2\n3", [2], [1, 2], "--totals yes")
        for label in "Total général", "Gesamtergebnis", "All":
            self.assert_asks(CLEAN + f"{label},1232.875,35\n", "line 5", "--totals")
        self.assert_clean(CLEAN.replace("r2", "Summer"))


class Values(TableTest):
    def test_integers_are_exact(self):
        values = [2**53 + 1, -(2**63), 2**63 - 1]
        self.assert_columns("n\n" + "\n".join(f"{n:+}" for n in values), {"n": values})
        self.assert_columns(f"n\n1\n{2**64 - 1}\n", {"n": [1, 2**64 - 1]})
        for text in f"n\n-1\n{2**63}\n", f"n\n1\n{2**64}\n", f"1,1\n1,-1\n{2**63},1\n":
            self.assert_asks(text, "line 3", "does not fit i64")
        self.assert_columns(f"n\n1.0\n{2**63}\n", {"n": [1.0, 2.0**63]})
        self.assert_asks(f"n,v\n{2**53 + 1},1\n,2\n", "line 2", "would be rounded")
        self.assert_asks(f"{2**53 + 1},0.5\n1,0.5\n", "line 1", "would be rounded")
        self.assert_columns(f"n,v\n{2**60},1\n,2\n", {"n": [2.0**60, math.nan], "v": [1, 2]})

    def test_floats_are_rounded_once(self):
        texts = ["0.1", "-5e-324", "1.7976931348623157E308", "9007199254740993.0000000001", ".5"]
        got = self.read(encoded("a,b,c,d,e\n" + ",".join(texts)))["arrays"]
        self.assertEqual([array["max"] for array in got], [float(text) for text in texts])

    def test_missing_values(self):
        self.assert_columns(
            "x,n\n1,1\n,2\nNaN,3\nNA,4\n", {"x": [1.0] + [NAN] * 3, "n": [1, 2, 3, 4]}
        )
        self.assert_columns('x\n""\n2\n', {"x": [NAN, 2.0]})
        self.assert_columns("id,x\na,1\n,2\nNA,3\n", {"x": [1, 2, 3]}, ["id"])

    def test_text_among_numbers(self):
        for field in "#DIV/0!", "n/a", "12 kg", "0x1f", "\u22125", "(5)", '"1,234.5"', "\x1b[2J":
            self.assert_asks(f"x,n\n1,1\r\n\r{field},2\n", "line 4, column 1 (x)", "line 2 has one")

    def test_the_remedy_suits_the_text(self):
        self.assert_asks("x\n1\n\u22125\n", "ASCII minus")
        self.assert_asks("x;n\n1,5;1\n1.234,5;2\n", "thousands separators")
        self.assert_asks("Report\nx\n1\n", "title", "--skip-lines")
        self.assert_asks("x\n1\noops\n", "mend it")

    def test_only_chosen_columns_need_be_sound(self):
        self.assert_columns("x,n\n1,1\noops,2\n", {"n": [1, 2]}, options="--array n")
        self.assert_asks(CLEAN, "it has 'id', 'x', 'n'", options="--array y")

    def test_rows_of_other_lengths(self):
        self.assert_asks(CLEAN[: -len(",30\n")], "line 4 has 2 fields, but line 1 has 3")
        self.assert_asks("1 2\n3 4 5\n", "line 2 has 3 fields")
        self.assert_asks("1,2" + "," * 10**5 + "\n3,4" * 10**5, "line 2 has 2 fields")

    def test_no_numbers(self):
        for text in "x,y\n", "# only this\n\n", "a,b\nc,d\n":
            self.assert_asks(text, "holds no numbers")
        self.assert_asks("1\n" * 1000 + "\0", "line 1001", "NUL")

    def test_text_is_not_taken_for_raw_numbers(self):
        self.assert_asks("1,2\n", "is a table", "--endian", options="--dtype f32")
        self.assert_one_array("1,2\n", [4], list(b"1,2\n"), "--dtype u8 --endian little")
        self.assert_one_array("1,2\n", [1, 2], [1, 2], "--dtype i64")


class Large(TableTest):
    @staticmethod
    def table(**odd_rows):
        rows = [f"r{i},{i}" for i in range(MANY)]
        for where, row in odd_rows.items():
            rows[{"early": 1000, "middle": MANY // 2, "last": -1}[where]] = row
        return "id,x\r\n" + "\r\n".join(rows)

    def test_rows_keep_their_order(self):
        self.assert_columns(self.table(), {"x": list(range(MANY))}, ["id"])

    def test_a_late_fraction_makes_every_value_a_float(self):
        values = [*map(float, range(MANY - 1)), -0.5]
        self.assert_columns(self.table(last="r,-0.5"), {"x": values}, ["id"])

    def test_line_ends_in_quotes_are_not_rows(self):
        text = self.table(early='"' + "a,1\n" * MANY + '",1000')
        self.assert_columns(text, {"x": list(range(MANY))}, ["id"])

    def test_the_first_fault_is_the_one_named(self):
        line = f"line {MANY // 2 + 2}"
        self.assert_asks(self.table(middle="r,oops", last="r,worse"), line, "'oops'")
        self.assert_asks(self.table(middle="r", last="r,1,2"), line, "has 1 field,")

    def test_limits(self):
        self.assert_asks("x," * 2**20 + "x\n", "limit of 1048576 columns")
        name = self.sparse_file(2**33 + 1, start=b"1\n" * 1000)
        self.assert_fails(self.start("stats", name), "limit of 8589934592 bytes for a table")


if __name__ == "__main__":
    main()
