import pytest

from ..staging.expectations import expect, rows

# A node, and its category for a right and for a left tumour.
STATIONS = {
    "right supraclavicular": "N3 N3",
    "left scalene": "N3 N3",
    "2R": "N2 N3",
    "left upper paratracheal": "N3 N2",
    "prevascular": "N2 N2",
    "retrotracheal": "N2 N2",
    "station 4R": "N2 N3",
    "L4": "N3 N2",
    "AP window": "N3 N2",
    "subaortic": "N3 N2",
    "station 6": "N3 N2",
    "subcarinal": "N2 N2",
    "level VII": "N2 N2",
    "right paraesophageal": "N2 N3",
    "left inferior pulmonary ligament": "N3 N2",
    "right hilar": "N1 N3",
    "11L": "N3 N1",
    "ipsilateral hilar": "N1 N1",
    "contralateral mediastinal": "N3 N3",
    "bilateral hilar": "N3 N3",
}
CHINESE_STATIONS = {
    "右锁骨上": "N3 N3",
    "4R区": "N2 N3",
    "主肺动脉窗": "N3 N2",
    "第7组": "N2 N2",
    "左肺门": "N3 N1",
    "同侧肺门": "N1 N1",
    "双肺门及纵隔": "N3 N3",
}


@rows(STATIONS)
def test_n_follows_the_tumours_side(text, expected):
    for side, category in zip(("right", "left"), expected.split(), strict=True):
        expect(category, f"CT chest. 2.4 cm {side} upper lobe carcinoma. Enlarged {text} lymph nodes.")


@rows(CHINESE_STATIONS)
def test_n_follows_the_tumours_side_in_chinese(text, expected):
    for side, category in zip("右左", expected.split(), strict=True):
        expect(category, f"胸部CT：{side}肺上叶癌，约2.4cm。{text}淋巴结肿大，考虑转移。")


@pytest.mark.parametrize(
    ("place", "category"), [("lingula", "N3"), ("middle lobe", "N1"), ("LLL", "N3"), ("RLL", "N1")]
)
def test_a_part_of_the_lung_gives_the_side(place, category):
    expect(category, f"CT chest. 2.4 cm carcinoma in the {place}. Enlarged right hilar node.")


@rows(
    {
        "Subcarinal node, 14 mm in short axis.": "N2",
        "Subcarinal node, 8 mm in short axis.": "N0",
        "Subcentimetre mediastinal nodes.": "N0",
        "A subcentimetre but FDG-avid subcarinal node.": "N2",
        "Prominent subcarinal node with a fatty hilum.": "N0",
        "Calcified subcarinal nodes.": "N0",
        "Enlarged subcarinal node, likely reactive.": "N0",
        "Indeterminate subcarinal node.": "N0 could:IIIA review",
        "Subcarinal node suspicious for metastasis.": "N2 M0",
        "Subcarinal node, not suspicious for metastasis.": "N0 M0",
        "No hilar, mediastinal or supraclavicular adenopathy.": "N0 N:shown",
        "Neither hilar nor mediastinal nodes are enlarged.": "N0 N:shown",
        "No mediastinal adenopathy, but the right hilar node is enlarged.": "N1",
        "No adenopathy apart from an enlarged right hilar node.": "N1",
        "No pneumothorax, enlarged subcarinal node of 19 mm.": "N2",
        "No pneumothorax, effusion, or enlarged subcarinal node.": "N0",
        "No effusion and there is bulky subcarinal adenopathy.": "N2",
        "Not only hilar but also subcarinal nodes are enlarged.": "N2",
        "Mediastinal lymphadenopathy is absent.": "N0 N:shown",
        "No interval change in the enlarged subcarinal node.": "N2",
        "Known nonnecrotic enlarged subcarinal node.": "N2",
        "Enlarged right hilar node; the left hilar nodes are normal.": "N1",
        "Enlarged right hilar and 4L nodes.": "N3",
        "Enlarged right hilar and 4R nodes.": "N2",
        "Enlarged 4R, 7 and 10R nodes.": "N2",
        "No enlarged axillary nodes.": "N0 N:presumed",
        "Enlarged rt. paratracheal node meas. 17 mm.": "N2",
        "No enlarged nodes, e.g. subcarinal or hilar adenopathy.": "N0",
        "No effusion\nEnlarged subcarinal node": "N2",
        "EBUS: 4R negative, 7 positive for carcinoma, 4L negative.": "N2",
        "EBUS: 4R negative, 7 negative, 11R positive for carcinoma.": "N1",
        "纵隔及双侧肺门未见肿大淋巴结。": "N0 N:shown",
        "纵隔内见多发小淋巴结。": "N0",
        "未见胸腔积液，隆突下淋巴结肿大。": "N2",
        "除右肺门淋巴结肿大外，余未见肿大淋巴结。": "N1",
        "隆突下淋巴结肿大，考虑反应性增生。": "N0",
        "隆突下淋巴结，性质待定。": "N0 could:IIIA review",
        "隆突下肿大淋巴结较前无明显变化。": "N2",
    }
)
def test_nodes_on_a_scan(text, expected):
    expect(expected, f"CT chest. 2.4 cm right upper lobe carcinoma.\n{text}")


@rows(
    {
        "Level 7 lymph nodes: 2/5.": "N2",
        "Level 7 lymph nodes: 0/5.": "N0",
        "Two of five hilar lymph nodes contain carcinoma.": "N1",
        "None of five hilar lymph nodes contains carcinoma.": "N0",
        "Zero of five hilar lymph nodes are positive.": "N0",
        "Metastatic carcinoma in 2 lymph nodes.": "N1 M0",
        "Lymph nodes involved: 2\nLymph nodes examined: 11": "N1",
        "Lymph nodes examined: 11\nLymph nodes involved: 0": "N0",
        "Benign N1 lymph nodes. N2 nodes: 0/4.": "N0",
        "N1 nodes: 1/6. N2 nodes: 0/4.": "N1",
        "Level X lymph node: metastatic carcinoma.": "N1",
        "Level 1 (highest mediastinal) lymph node: metastatic carcinoma.": "N2",
        "Direct invasion of a peribronchial lymph node.": "N1",
        "The tumor invades peribronchial fat. Six lymph nodes are negative.": "N0",
        "B. Level 7 lymph node: no lymphoid tissue identified.": "NX",
        "No lymph nodes submitted.": "NX",
        "One hilar node holds carcinoma (1/3).\nB. Level 7 node: negative.\nC. Level 4R node: negative.": "N1",
        "B. Lymph node, level 7, excision:\n - Metastatic carcinoma.\nC. Lymph node, 4L, excision:\n - Benign.": "N2",
        "B. Lymph node, level 7, excision:\n - Benign.\nC. Lymph node, 11R, excision:\n - Metastatic carcinoma.": "N1",
        "Isolated tumor cells in one hilar lymph node.": "N0",
        "A 1 mm micrometastasis in one hilar lymph node.": "N1",
        "One hilar lymph node is positive, with extranodal extension.": "N1",
        "The subcarinal lymph node is not free of tumor.": "N2",
        "Level 7 Iymph nodes: negative (011).": "N0",
        "淋巴结：第7组（0/3），第10组（1/2），第4R组（0/2）。": "N1",
        "淋巴结：第7组（1/3），第10组（0/2）。": "N2",
        "第2、4、7组淋巴结均未见癌转移。": "N0",
        "淋巴结见癌转移（2/12）：第4组0/3、第7组0/4、第11组2/5。": "N1",
    }
)
def test_nodes_in_a_specimen(text, expected):
    expect(expected, f"A. Lung, right upper lobe, lobectomy: adenocarcinoma, 2.4 cm.\n{text}")


@rows(
    {
        "Three enlarged 4R nodes.": "N2a IIB",
        "Enlarged 4R and right hilar nodes.": "N2a IIB",
        "Enlarged 4R and subcarinal nodes.": "N2b IIIA",
        "Enlarged subcarinal node. The station 7 node is avid.": "N2a",
        "Enlarged mediastinal nodes.": "N2 group? could:IIB could:IIIA",
        "4R区及7区淋巴结肿大，考虑转移。": "N2b",
    }
)
def test_the_ninth_edition_counts_stations(text, expected):
    expect(expected, f"CT chest. 2.4 cm right upper lobe carcinoma. {text}", edition=9)
