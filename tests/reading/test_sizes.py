from ..staging.expectations import expect, rows


@rows(
    {
        "Right upper lobe carcinoma, 3.0 cm.": "T1c",
        "Right upper lobe carcinoma, 31mm.": "T2a",
        "Right upper lobe carcinoma, 30.4 mm.": "T1c",
        "Right upper lobe carcinoma, 30.5 mm.": "T2a",
        "Right upper lobe carcinoma, .8 cm.": "T1a",
        "Right upper lobe carcinoma, 4,6 cm across.": "T2b",
        "Right upper lobe carcinoma, 2,1 x 5,2 x 1,8 cm.": "T3",
        "Right upper lobe carcinoma, 18 by 44 millimetres.": "T2b",
        "Right upper lobe carcinoma, 1.9 cm x 33 mm.": "T2a",
        "Right upper lobe carcinoma, 3.0 x 2.0 x 35 mm.": "T2a",
        "Right upper lobe carcinoma, 2.2*4.1cm.": "T2b",
        "A 4.5-cm carcinoma lies in the right upper lobe.": "T2b",
        "A four centimeter carcinoma lies in the right upper lobe.": "T2a",
        "Right upper lobe carcinoma, 2.5 cm wide and 5.4 cm craniocaudally.": "T3",
        "Right upper lobe carcinoma.\nDiameter (cm): 4.4": "T2b",
        "Right upper lobe carcinoma.\nSize (cm) / SUVmax: 1.8 / 6.4": "T1b",
        "右肺上叶癌，约21×43mm。": "T2b",
        "右肺上叶癌，直径约3.5厘米。": "T2a",
        "右肺上叶癌，长径２８毫米。": "T1c",
        "右肺上叶癌，大小５．２ｃｍ×３．０ｃｍ。": "T3",
    }
)
def test_a_size_is_read_in_any_notation(text, expected):
    expect(expected, text)


@rows(
    {
        "Left lower lobe carcinoma, 1.7 cm, previously 3.2 cm.": "T1b",
        "Left lower lobe carcinoma has grown from 1.7 cm to 3.2 cm.": "T2a",
        "Left lower lobe carcinoma measured 1.7 cm last year and now measures 3.2 cm.": "T2a",
        "Left lower lobe carcinoma, 1.7 cm (3.2 cm on the prior study).": "T1b",
        "Left lower lobe carcinoma, 1.7 cm, SUVmax 8.4 (series 3, image 45).": "T1b",
        "Left lower lobe carcinoma, 1.7 cm. The ascending aorta measures 4.2 cm.": "T1b",
        "Left lower lobe carcinoma, 1.7 cm, lying 6 cm from the carina.": "T1b",
        "Left lower lobe carcinoma lying 6 cm from the carina.": "TX",
        "Left lower lobe carcinoma, 1.7 cm, with a 3.6 cm subcarinal node.": "T1b N2",
        "Left lower lobe carcinoma, 1.7 cm, next to a 6 cm bulla.": "T1b",
        "Left lower lobe carcinoma, 1.7 cm. There is a 5.5 cm hiatus hernia.": "T1b",
        "Left lower lobe carcinoma, 1.7 cm. A 4.5 cm thyroid nodule is unchanged.": "T1b",
        "Left lower lobe carcinoma, 1.7 cm. A 4.5 cm mass is seen in the left kidney.": "T1b",
        "Left lower lobe mass with distal collapse, together 8 cm.": "!T4 review",
        "Left lower lobe mass, 8 cm, with distal collapse.": "T4",
        "左肺下叶癌，大小1.7cm，距隆突约6cm。": "T1b",
        "左肺下叶癌，现约3.2cm，前片约1.7cm。": "T2a",
        "左肺下叶癌，由1.7cm增大至3.2cm。": "T2a",
        "左肺下叶癌，约1.7cm。升主动脉增宽，直径4.3cm。": "T1b",
    }
)
def test_only_the_tumours_present_size_counts_on_a_scan(text, expected):
    expect(expected, f"CT chest.\n{text}")


@rows(
    {
        "The lobe measures 14 x 9 x 4 cm and holds a 1.7 cm tumor.": "T1b",
        "The lobe measures 14 x 9 x 4 cm.": "TX",
        "The tumor is 1.7 cm and lies 4.5 cm from the bronchial margin.": "T1b",
        "Tumor size: 1.7 cm. Largest lymph node: 3.3 cm. Staple line: 6 cm.": "T1b",
        "Tumor size: 1.7 cm. The pleura is puckered over an area of 4 x 3 cm.": "T1b",
        "\nGROSS DESCRIPTION: A 3.2 cm tumor.\nFINAL DIAGNOSIS: Adenocarcinoma, 2.8 cm.": "T1c",
        "\nGROSS DESCRIPTION: A 3.2 cm tumor.\nFINAL DIAGNOSIS: Adenocarcinoma.": "T2a",
        "Tumor size: 3.4 cm.\nADDENDUM: The tumor size is corrected to 2.4 cm.": "T1c",
        "Tumor size: 3.4 cm.\nADDENDUM: TTF-1 is positive.": "T2a",
        "\nFROZEN SECTION: Carcinoma, 3.5 cm.\nFINAL DIAGNOSIS: Adenocarcinoma, 2.6 cm.": "T1c",
        "\nTotal tumor size: 3.6 cm\nInvasive size: 1.4 cm": "T1b",
        "Tumor size: 4.8 em.": "T2b",
        "Tumor size: 6.0 crn.": "T3",
        "Tumor size: 1. 8 cm.": "T1b",
    }
)
def test_only_the_tumours_final_size_counts_in_a_specimen(text, expected):
    expect(expected, f"Lung, left lower lobe, lobectomy: adenocarcinoma. {text}")


@rows(
    {
        "CT chest. Right upper lobe 24 mm nodule with a 9 mm solid part.": "T1a",
        "CT chest. Right upper lobe 24 mm part-solid nodule, solid component 4 mm.": "T1mi",
        "CT chest. Right upper lobe 36 mm part-solid nodule, solid component 4 mm.": "T1a",
        "CT chest. Right upper lobe 18 mm pure ground-glass nodule.": "Tis",
        "CT chest. Right upper lobe 38 mm pure ground-glass nodule.": "T1a",
        "CT chest. Right upper lobe 18 mm solid nodule with a ground-glass halo.": "T1b",
        "CT chest. Right upper lobe solid carcinoma, 4 mm.": "T1a",
        "Right upper lobe wedge resection: adenocarcinoma in situ, 1.4 cm.": "Tis",
        "Right upper lobe wedge resection: minimally invasive adenocarcinoma, 1.4 cm.": "T1mi",
        "Right upper lobectomy: invasive squamous carcinoma, 1.4 cm, with adjacent carcinoma in situ.": "T1b",
        "Right upper lobectomy: bronchioloalveolar carcinoma, 2.4 cm.": "T1c",
        "胸部CT：右肺上叶混合磨玻璃结节，约26mm，实性成分约12mm。": "T1b",
        "胸部CT：右肺上叶纯磨玻璃结节，约16mm。": "Tis",
        "右肺上叶楔形切除标本：微浸润性腺癌，最大径1.2cm。": "T1mi",
        "右肺上叶楔形切除标本：浸润性腺癌，最大径1.2cm。": "T1b",
    }
)
def test_the_solid_or_invasive_part_decides(text, expected):
    expect(expected, text)
